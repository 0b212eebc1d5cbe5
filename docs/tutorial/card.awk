# Makes up the tutorial's table of card payments, on standard output.
# With -v further=N it goes on for N more rows, which have no label unless -v labelled=1.

# The minimal standard generator, so that every awk writes the same file.
function uniform() { state = state * 48271 % 2147483647; return state / 2147483647 }
function below(limit) { return int(limit * uniform()) }

BEGIN {
	state = 20140422; cards = 300; OFS = ","
	for (card = 0; card < cards; card++) usual[card] = 10 + below(90)

	# A stolen card pays several times in a row, and more than its owner does.
	print "id,minute,card,shop,amount,label"
	for (row = 1; row <= 6000 + further; row++) {
		if (spree == 0 && uniform() < 0.02) { spree = 2 + below(4); stolen = below(cards) }
		fraud = spree > 0 && uniform() < 0.3
		spree -= fraud
		card = fraud ? stolen : below(cards)
		minute += 1 + below(10)
		shop = below(40)
		amount = int(usual[card] * ((fraud ? 0.8 : 0.3) + 1.4 * uniform()))
		print "P" row, minute, "C" card, "S" shop, amount, (row > 6000 && !labelled ? "" : fraud ? "fraud" : "genuine")
	}
}
