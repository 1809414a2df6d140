# Statements of the kind that administrators put into user data, between empty lines.
# The tests shuffle and damage them. Nothing runs them.
$ErrorActionPreference = 'Stop'

New-Item -ItemType Directory -Force -Path "C:\ProgramData\agent\$env:COMPUTERNAME" | Out-Null

if (-not (Test-Path 'C:\tools')) { mkdir C:\tools } elseif ($count -gt 3) { Write-Warning "tries: $count" } else { exit 0 }

foreach ($name in @('W32Time', 'WinRM')) {
    Set-Service -Name $name -StartupType Automatic
}

for ($i = 0; $i -lt 5; $i++) { Start-Sleep -Seconds (2 * $i) }

try {
    Invoke-WebRequest -Uri $url -OutFile "$env:TEMP\setup.msi" -UseBasicParsing
} catch [System.Net.WebException], [System.IO.IOException] {
    Write-Error "failed: $($_.Exception.Message)"
} catch { throw } finally { Pop-Location }

[Net.ServicePointManager]::SecurityProtocol = [Net.SecurityProtocolType]::Tls12

[Environment]::SetEnvironmentVariable('HTTP_PROXY', "http://${proxy}:3128", 'Machine')

$options = @{ Path = 'HKLM:\SOFTWARE\Example'; Name = "Level"; Value = 1
    'Two words' = @(1, 2, 3) }
Set-ItemProperty @options -Force:$true

function Write-Log {
    [CmdletBinding()]
    param([Parameter(Mandatory = $true, Position = 0)][string]$Message, [ValidateSet('a', 'b')]$Level = 'a')
    "{0:u} {1}" -f (Get-Date), $Message | Out-File C:\log.txt -Append
}

function Get-Size($path, [int]$depth = 1) { return (Get-Item $path).Length / 1MB }

Get-Disk | Where-Object { $_.PartitionStyle -eq 'RAW' -and $_.Size -ge 10GB } |
    Initialize-Disk -PassThru | ForEach-Object { $_.Number }

$config = @"
[server]
name = "$env:COMPUTERNAME"
port = $($port + 1)
"@

$literal = @'
it's $not "expanded"
'@

switch -Regex ($role) {
    '^web' { Install-WindowsFeature Web-Server -IncludeManagementTools; break }
    { $_ -like 'db*' } { $port = 1433 }
    default { Write-Output 'no role' }
}

do { $tries++; $ready = Test-NetConnection $server -Port 443 } until ($ready -or $tries -ge 10)

while ((Get-Service containerd).Status -ne 'Running') { Start-Sleep 1 }

Start-Process msiexec.exe -ArgumentList '/i', "`"$msi`"", '/qn' -Wait

& "$env:ProgramFiles\Amazon\AWSCLIV2\aws.exe" s3 cp s3://bucket/key C:\key 2>&1 > $null

netsh advfirewall firewall add rule name="Kubelet port" dir=in action=allow protocol=TCP localport=10250

Register-ScheduledTask -TaskName Cleanup `
    -Trigger (New-ScheduledTaskTrigger -AtStartup) `
    -User SYSTEM

$json = Get-Content C:\config.json -Raw | ConvertFrom-Json
$json.labels[0].value = $json.name.ToLower().Replace('_', '-')

[string[]]$parts = $line -split ',' -replace '\s+', ''

<# a block
   comment #> Set-TimeZone -Id 'UTC' # and a line comment

$list = New-Object 'System.Collections.Generic.List[string]'; $list.Add("a$($i)b")

$object = [pscustomobject]@{ Id = [guid]::NewGuid(); Range = 1..10; Ok = !$failed }

$size = if ($big) { 100 } else { [math]::Round(0.5 * $total, 2) }

cmd /c --% echo a"b & dir

icacls C:\data /grant 'Users:(OI)(CI)R' /T

$map = [System.Collections.Generic.Dictionary[string, int]]::new()

Get-ChildItem -Path C:\Logs\*.log | Select-Object Name, @{ n = 'KB'; e = { $_.Length / 1KB } } | Sort-Object -Property KB

trap { Write-Host "error: $_"; continue }

. C:\scripts\common.ps1

$env:PATH += ';C:\tools'; $a, $b = 1, 2

Write-Host "Done: $($items.Count) of ${total}: $script:state" -ForegroundColor Green

$running = @(Get-Process).Where({ $_.CPU -gt 1.5 }).Count -as [int]

class Note { [string]$Text; Note($text) { $this.Text = $text } }
