// Package format2 is the JSON object of a model file of format 2, which
// docs/model-file.md describes. It shares the types of format 1 that it leaves
// unchanged. Once released, never change a field, its tag or its place.
package format2

import "github.com/ballast-ml/ballast/model/internal/format1"

type Model struct {
	Template    format1.Template `json:"template"`
	Omega       []float64        `json:"omega"`
	Kappa       float64          `json:"kappa"`
	Temperature float64          `json:"temperature"`
	Evidence    bool             `json:"evidence"`
	Tolerance   float64          `json:"tolerance,omitempty"`
	Training    Training         `json:"training"`
	Used        format1.Used     `json:"used"`
}

type Training struct {
	Loss        string         `json:"loss"`
	Penalty     string         `json:"penalty"`
	Lambda      float64        `json:"lambda"`
	Gamma       float64        `json:"gamma"`
	Radius      float64        `json:"radius,omitempty"`
	Balanced    bool           `json:"balanced,omitempty"`
	Seed        uint64         `json:"seed"`
	ClassCounts []int          `json:"class_counts"`
	Chosen      Trial          `json:"chosen"`
	Trials      []Trial        `json:"trials,omitempty"`
	Metric      string         `json:"metric,omitempty"`
	Structures  int            `json:"structures"`
	MarginLoss  float64        `json:"margin_loss"`
	Objective   float64        `json:"objective"`
	StopReason  string         `json:"stop_reason"`
	Converged   bool           `json:"converged"`
	Curve       []format1.Step `json:"curve"`
	Warnings    []string       `json:"warnings,omitempty"`
	Reading     Reading        `json:"reading"`
}

type Trial struct {
	format1.Trial
	Diagonal bool `json:"diagonal,omitempty"`
}

type Reading struct {
	format1.Reading
	Text  []string `json:"text,omitempty"`
	Dates []string `json:"dates,omitempty"`
	Link  []string `json:"link,omitempty"`
	Time  string   `json:"time,omitempty"`
}
