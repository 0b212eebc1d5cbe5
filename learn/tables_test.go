package learn

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast-ml/ballast/data"
	"github.com/ballast-ml/ballast/data/format"
	"github.com/ballast-ml/ballast/model"
)

// shop has six reviews of each customer, of whom the first alone has a secret town and income.
func shop(t *testing.T, options format.Options, unit int) *data.Graph {
	random := rand.New(rand.NewPCG(1, 31))
	var reviews, customers, orders strings.Builder
	fmt.Fprintln(&reviews, "id,label,customer,month")
	fmt.Fprintln(&customers, "customer,town,income")
	fmt.Fprintln(&orders, "customer,month,amount,items,rating,weight")
	for customer := range 150 {
		town, income := fmt.Sprint("town", customer%4), 1000*random.ExpFloat64()
		if customer == 0 {
			town, income = "zanzibar", hugeAmount
		}
		fmt.Fprintf(&customers, "c%d,%s,%.1f\n", customer, town, income)
		for month := range 6 {
			fmt.Fprintf(&reviews, "r%d-%d,%v,c%d,%d\n", customer, month, random.IntN(3) < 1+customer%2, customer, month+1)
			fmt.Fprintf(&orders, "c%d,%d,%d,%d,%d,%d\n", customer, month, unit*(10+random.IntN(50)), random.IntN(9), random.IntN(5), random.IntN(30))
		}
	}
	folder := t.TempDir()
	for name, text := range map[string]string{"reviews": reviews.String(), "customers": customers.String(), "orders": orders.String()} {
		if err := os.WriteFile(filepath.Join(folder, name+".csv"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"customers", "orders"} {
		options.Tables = append(options.Tables, format.Related{Path: filepath.Join(folder, name+".csv"), Key: "customer"})
	}
	return readGraph(t, filepath.Join(folder, "reviews.csv"), options)
}

func TestAJoinedRowCountsOnceAndATableCanDrift(t *testing.T) {
	g := shop(t, format.Options{Reading: data.Reading{Time: "month"}}, 1)
	m := train(t, g, Options{})
	file := string(saved(t, m))
	if strings.Contains(file, "zanzibar") || strings.Contains(file, "98765432") || !strings.Contains(file, "town3") {
		t.Error("the model holds the values of one customer, or lacks those of many")
	}
	if warnings := predicted(t, m, g, model.Options{}).Drift(); warnings != nil {
		t.Errorf("the training data warns %q", warnings)
	}
	cents := shop(t, asTrained(m), 100)
	if warnings := predicted(t, m, cents, model.Options{}).Drift(); !strings.Contains(fmt.Sprint(warnings), "amount") {
		t.Errorf("orders in cents warn %q", warnings)
	}
}
