# Every hook of the plugin runs this, with its event's name. It never exits 2, which would block the agent.

# The hooks of "harn init --user" do the same work, and two of one kind would record each event twice.
if grep -qs 'claude-code --user' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
  cat >/dev/null
elif command -v harn-hook >/dev/null; then
  harn-hook claude-code --user --plugin || exit 1
else
  cat >/dev/null
  [ "$1" != SessionStart ] || echo '{"systemMessage":"The harn plugin does nothing until harn is installed: harn-hook is not on PATH."}'
fi
