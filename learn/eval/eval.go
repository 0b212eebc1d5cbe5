// Package eval measures predictions against true labels: accuracy, F1, log
// loss, calibration, ranking quality and a paired test of two predictors.
//
// Everything works on flat slices indexed by node, and on a list of the nodes
// to score. Slices of the wrong length are a programming mistake and panic.
package eval

import "math"

// smallestProbability keeps the log loss of a confident mistake finite.
const smallestProbability = 1e-15

// Input holds predictions and the truth. A negative truth is a class that the
// model never saw, and counts as an error.
type Input struct {
	Classes       []string
	Truth         []int32   // for each node, an index into Classes
	Predicted     []int32   // for each node, an index into Classes
	Probabilities []float64 // nodes by classes; nil if there are none
	Scored        []int32   // the nodes to score
	Positive      int       // the class that ROCAUC and PRAUC rank
}

// Metrics describes the scored nodes.
type Metrics struct {
	Nodes    int    `json:"nodes"`
	Errors   int    `json:"errors"`
	Unseen   int    `json:"unseen"` // nodes of a class that the model never saw
	Accuracy Number `json:"accuracy"`

	// MacroF1 averages over the classes that occur or are predicted. The unseen
	// classes together count as one more, with an F1 of 0.
	MacroF1 Number `json:"macro_f1"`
	LogLoss Number `json:"log_loss"` // in nats, with probabilities floored at 1e-15
	ECE     Number `json:"ece"`      // expected calibration error, over the bins of Reliability

	// These are defined only for two classes.
	Positive string `json:"positive,omitempty"`
	ROCAUC   Number `json:"roc_auc"`
	PRAUC    Number `json:"pr_auc"` // average precision

	PerClass  []ClassMetrics `json:"per_class"`
	Confusion [][]int        `json:"confusion"` // [truth][predicted], without the unseen
}

// ClassMetrics describes one class.
type ClassMetrics struct {
	Class     string `json:"class"`
	Support   int    `json:"support"`   // nodes that belong to it
	Predicted int    `json:"predicted"` // nodes predicted to belong to it
	Precision Number `json:"precision"`
	Recall    Number `json:"recall"`
	F1        Number `json:"f1"`
}

// Measure returns the metrics of the scored nodes.
func Measure(in Input) Metrics {
	metrics := Metrics{Nodes: len(in.Scored), LogLoss: undefined, ECE: undefined, ROCAUC: undefined, PRAUC: undefined}
	metrics.count(in)
	metrics.Accuracy = ratio(metrics.Nodes-metrics.Errors, metrics.Nodes)
	metrics.MacroF1 = metrics.macroF1()
	if len(in.Classes) == 2 {
		metrics.Positive = in.Classes[in.Positive]
	}
	if in.Probabilities == nil || len(in.Scored) == 0 {
		return metrics
	}
	metrics.LogLoss = logLoss(in)
	metrics.ECE = calibrationError(Reliability(in), len(in.Scored))
	if len(in.Classes) == 2 {
		levels := thresholds(in.ranking())
		metrics.ROCAUC = areaUnderROC(levels)
		metrics.PRAUC = averagePrecision(curve(levels))
	}
	return metrics
}

// count fills in the errors, the confusion matrix and the classes.
func (m *Metrics) count(in Input) {
	m.PerClass = make([]ClassMetrics, len(in.Classes))
	m.Confusion = make([][]int, len(in.Classes))
	for class := range m.Confusion {
		m.Confusion[class] = make([]int, len(in.Classes))
	}
	for _, node := range in.Scored {
		truth, predicted := in.Truth[node], in.Predicted[node]
		m.PerClass[predicted].Predicted++
		if truth != predicted {
			m.Errors++
		}
		if truth < 0 {
			m.Unseen++
			continue
		}
		m.PerClass[truth].Support++
		m.Confusion[truth][predicted]++
	}
	for class, name := range in.Classes {
		c, right := &m.PerClass[class], m.Confusion[class][class]
		c.Class = name
		c.Precision = ratio(right, c.Predicted)
		c.Recall = ratio(right, c.Support)
		c.F1 = ratio(2*right, c.Predicted+c.Support)
	}
}

func (m *Metrics) macroF1() Number {
	sum := Number(0)
	classes := min(m.Unseen, 1)
	for _, class := range m.PerClass {
		if class.F1.Defined() {
			sum += class.F1
			classes++
		}
	}
	return sum / Number(classes)
}

func logLoss(in Input) Number {
	sum := 0.0
	for _, node := range in.Scored {
		sum -= math.Log(max(in.probability(node, in.Truth[node]), smallestProbability))
	}
	return Number(sum) / Number(len(in.Scored))
}

func (in Input) probability(node, class int32) float64 {
	if class < 0 {
		return 0
	}
	return in.Probabilities[int(node)*len(in.Classes)+int(class)]
}

// Baseline returns the accuracy of predicting one class for every scored node.
// The class is usually the [Commonest] among the training nodes.
func Baseline(truth, scored []int32, class int32) Number {
	right := 0
	for _, node := range scored {
		if class >= 0 && truth[node] == class {
			right++
		}
	}
	return ratio(right, len(scored))
}
