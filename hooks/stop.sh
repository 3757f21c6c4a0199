#!/bin/sh
# Claude Code's Stop hook. While it is off, Python is not even started.
[ "$CLAUDE_PLUGIN_OPTION_CHECK_REPLIES" = true ] || exit 0

# uv fails with exit code 2, which Claude Code would take for an order to send the reply back.
UV_PROJECT_ENVIRONMENT="$CLAUDE_PLUGIN_DATA/venv" \
  uv run --quiet --project "$CLAUDE_PLUGIN_ROOT" --frozen --no-dev critic-mcp hook ||
  echo '{"systemMessage": "critic-mcp could not start, so this reply was not checked. Is uv installed?"}'
