package model

// Motley is for the tests outside the package.
var Motley = motley
