# Runs each PowerShell block on standard input against a stand-in for the EKS
# bootstrap script, and prints all that it writes.
$env:ProgramFiles = $args[0]
$answers = [Collections.ArrayList]::new()
foreach ($block in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $path = Join-Path $args[0] 'block.ps1'
    [IO.File]::WriteAllText($path, $block)
    $null = $answers.Add(@(& $path | ForEach-Object { "$_" }))
}
ConvertTo-Json -InputObject $answers -EscapeHandling EscapeNonAscii
