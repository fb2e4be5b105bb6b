// The least that a reader of JSON Lines can do: read 1 MiB at a time, and parse each line.
const fs = require("node:fs");

const buffer = Buffer.allocUnsafe(2 << 20);
let rows = 0;
for (const path of process.argv.slice(2)) {
  const fd = fs.openSync(path, "r");
  for (let kept = 0, count = 1; count > 0; ) {
    count = fs.readSync(fd, buffer, kept, 1 << 20, null);
    const bytes = buffer.subarray(0, kept + count);
    let start = 0;
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
      if (JSON.parse(bytes.toString("utf8", start, end))) rows++;
      start = end + 1;
    }
    kept = bytes.copy(buffer, 0, start);
  }
}
fs.writeSync(1, `{"total":${rows}}`);
