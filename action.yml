name: critic-mcp check
description: Check that the docs still match the code, with no model and no key.
branding: { icon: check-circle, color: green }
inputs:
  paths:
    description: Files and folders to check, one on each line. By default, the project's own docs.
    default: ""
  select:
    description: "Groups of rules, with commas between them: code, arithmetic, references, claims."
    default: code
  since:
    description: "Report only what the changes since this commit or branch caused. Check out with `fetch-depth: 0`."
    default: ""
  working-directory:
    description: The project's folder.
    default: "."
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@v7
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      # The inputs reach the script as variables, so that a branch's name cannot become a command.
      env:
        CHECK_PATHS: ${{ inputs.paths }}
        CHECK_SELECT: ${{ inputs.select }}
        CHECK_SINCE: ${{ inputs.since }}
        UV_PROJECT_ENVIRONMENT: ${{ runner.temp }}/critic-mcp
      run: |
        arguments=(--format=github "--select=$CHECK_SELECT")
        if [ -n "$CHECK_SINCE" ]; then arguments+=("--since=$CHECK_SINCE"); fi
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("./$path"); fi
        done <<< "$CHECK_PATHS"
        uv run --project "$GITHUB_ACTION_PATH" --python 3.13 --frozen --no-dev critic-mcp check "${arguments[@]}"
