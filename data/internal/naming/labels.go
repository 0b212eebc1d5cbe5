package naming

import "regexp"

// spreadsheetError matches #REF!, #NAME? and the like, #N/A in other languages,
// and LibreOffice's Err:502.
var spreadsheetError = regexp.MustCompile(`^(#[¡¿]?\p{Lu}[\p{Lu}/0._ ]+[!?]|#(NV|NB|\p{Lu}/\p{Lu}|YOK|PUUTTUU|SAKNAS|HIÁNYZIK|NENÍ_K_DISPOZICI)|#{3,}|Err:\d{3})$`)

// SpreadsheetError reports whether a cell is what a spreadsheet shows for a failed formula.
func SpreadsheetError(cell string) bool { return spreadsheetError.MatchString(cell) }
