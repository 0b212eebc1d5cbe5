# Makes up the tutorial's shop: customers.csv, orders.csv and reviews.csv, in the current folder.
# A review asks, on the first of a month, whether a customer will order within that month.

# The minimal standard generator, so that every awk writes the same files.
function uniform() { state = state * 48271 % 2147483647; return state / 2147483647 }
function below(limit) { return int(limit * uniform()) }
function date(month, day) { return sprintf("2024-%02d-%02d", month, day) }

BEGIN {
	state = 20140422; OFS = ","
	print "customer,plan" > "customers.csv"
	print "customer,date,amount,outcome" > "orders.csv"
	print "id,customer,date,label" > "reviews.csv"

	# Customers order at their own pace until they leave, which a returned order makes likelier.
	for (n = 1; n <= 600; n++) {
		customer = "C" n
		member = uniform() < 0.3
		print customer, (member ? "member" : "guest") > "customers.csv"
		pace = 0.02 + 0.1 * uniform() + 0.04 * member
		usual = 20 + below(60)
		gone = 0
		for (month = 1; month <= 12; month++) {
			orders = 0
			for (day = 1; day <= 28; day++) {
				if (gone || uniform() >= pace) continue
				returned = uniform() < 0.1
				print customer, date(month, day), usual + below(30), (returned ? "returned" : "kept") > "orders.csv"
				gone = uniform() < (returned ? 0.3 : 0.01)
				orders++
			}
			if (month >= 7) print customer "-" month, customer, date(month, 1), (month == 12 ? "" : orders ? "orders" : "lapses") > "reviews.csv"
		}
	}
}
