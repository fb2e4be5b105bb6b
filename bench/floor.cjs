// The least that a reader of JSON Lines can do: read 1 MiB at a time, and parse each line.
const fs = require("node:fs");

const fd = fs.openSync(String(process.argv[2]), "r");
const buffer = Buffer.allocUnsafe(2 << 20);
let kept = 0;
let rows = 0;
for (;;) {
  const count = fs.readSync(fd, buffer, kept, 1 << 20, null);
  if (count === 0) break;
  const bytes = buffer.subarray(0, kept + count);
  let start = 0;
  for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
    if (JSON.parse(bytes.toString("utf8", start, end))) rows++;
    start = end + 1;
  }
  kept = bytes.copy(buffer, 0, start);
}
fs.writeSync(1, `{"total":${rows}}`);
