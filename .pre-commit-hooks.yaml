- id: critic-mcp-check
  name: critic-mcp check
  description: Check the claims in documents against their sources.
  entry: critic-mcp check --force-exclude
  language: python
  files: (?i)\.(md|markdown|mdx|rst|txt)$
  # One process, so that the model is loaded once.
  require_serial: true
