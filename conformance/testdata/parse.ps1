# Prints, for each script on standard input, the first error of PowerShell's parser, or an empty string.
$answers = foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $null = [Management.Automation.Language.Parser]::ParseInput($script, [ref]$null, [ref]$errors)
    if ($errors) { "line $($errors[0].Extent.StartLineNumber): $($errors[0].Message)" } else { '' }
}
ConvertTo-Json -InputObject @($answers) -EscapeHandling EscapeNonAscii
