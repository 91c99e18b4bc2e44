import { shellQuote } from '../../../lib/bash/quote.ts';

/**
 * The bash line that runs a PowerShell command. pwsh cannot move the shell's working directory, so it writes where it
 * ended to a pipe, and bash goes there.
 */
export function powerShellLine(pwsh: string, command: string, hasTerminal = false): string {
  const flags = ['-NoLogo', '-NoProfile', ...(hasTerminal ? [] : ['-NonInteractive'])];
  const script = [
    '$ProgressPreference = "SilentlyContinue"',
    'try { . ([scriptblock]::Create($env:CLAW_POWERSHELL + "`n`$global:ClawSucceeded = `$?")) | Out-Default }',
    'catch { $_ | Out-Default; exit 1 }',
    'finally { [IO.File]::WriteAllText("/dev/fd/3", (Get-Location -PSProvider FileSystem).ProviderPath + "`n") }',
    'if ($global:ClawSucceeded -eq $false) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }',
  ].join('\n');
  return `
    export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off NO_COLOR=1
    # pwsh does not start unless it has these folders, and a sandbox keeps it from making them at home.
    for place in XDG_CACHE_HOME=.cache XDG_CONFIG_HOME=.config XDG_DATA_HOME=.local/share; do
      name=\${place%=*}
      mkdir -p "\${!name:-$HOME/\${place#*=}}/powershell" 2>/dev/null || export "$name=\${TMPDIR:-/tmp}/.$name"
    done
    exec 4>&1
    { IFS= read -r folder; read -r status; } < <(
      CLAW_POWERSHELL=${shellQuote(command)} ${shellQuote(pwsh, ...flags, '-Command', script)} 3>&1 >&4
      echo $?
    )
    # A pwsh that was killed has named no folder.
    if [ -n "$status" ]; then cd "$folder"; else status=$folder; fi
    exit "$status"`;
}
