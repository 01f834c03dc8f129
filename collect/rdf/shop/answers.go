package shop

import (
	"cmp"
	"iter"
	"slices"

	"benchpub/collect/rdf/answer"
	"benchpub/collect/rdf/turtle"
)

// Money is added in whole cents, so the right answers have no rounding error of their own.
func money(cents int) answer.Value { return answer.Double(float64(cents) / 100) }

func own(name string) answer.Value { return answer.IRI(Namespace + name) }

type rankedRow struct {
	cents int
	row   answer.Row
}

// highestFirst sorts rows, and drops those that cannot come within the limit.
func highestFirst(ranked []rankedRow, limit int, columns ...string) answer.Answer {
	slices.SortStableFunc(ranked, func(a, b rankedRow) int { return cmp.Compare(b.cents, a.cents) })
	result := answer.Answer{Columns: columns}
	for i, r := range ranked {
		if i >= limit && r.cents != ranked[limit-1].cents {
			break
		}
		result.Rows = append(result.Rows, r.row)
	}
	return result
}

type account struct{ orders, cents int }

func (g Graph) accounts() []account {
	accounts := make([]account, g.Customers)
	for id := range g.Orders {
		o := g.order(id)
		accounts[o.customer].orders++
		accounts[o.customer].cents += o.cents
	}
	return accounts
}

func (g Graph) ordersFromNorway() iter.Seq2[int, order] {
	return func(yield func(int, order) bool) {
		for id := range g.Orders {
			if o := g.order(id); g.customer(o.customer).country == norway && !yield(id, o) {
				return
			}
		}
	}
}

func (g Graph) count() answer.Answer {
	return answer.Answer{Columns: []string{"count"}, Rows: []answer.Row{{answer.Integer(g.Triples())}}}
}

func (g Graph) spendByCustomer() answer.Answer {
	var ranked []rankedRow
	for id, a := range g.accounts() {
		if a.orders > 0 {
			ranked = append(ranked,
				rankedRow{a.cents, answer.Row{answer.String(g.customer(id).name()), answer.Integer(a.orders), money(a.cents)}})
		}
	}
	return highestFirst(ranked, 20, "customer_name", "order_count", "total_spend")
}

func (g Graph) norwegianOrders() answer.Answer {
	var ranked []rankedRow
	for _, o := range g.ordersFromNorway() {
		ranked = append(ranked, rankedRow{o.cents, answer.Row{
			answer.String(g.customer(o.customer).name()), answer.String(g.product(o.product).name),
			money(o.cents), answer.String(statuses[o.status]),
		}})
	}
	return highestFirst(ranked, 50, "customer_name", "product_name", "amount", "status")
}

func (g Graph) revenueByMarket() answer.Answer {
	var markets [len(countries)][len(segments)]struct{ customers, orders, cents int }
	for id, a := range g.accounts() {
		c := g.customer(id)
		m := &markets[c.country][c.segment]
		m.customers, m.orders, m.cents = m.customers+1, m.orders+a.orders, m.cents+a.cents
	}
	var ranked []rankedRow
	for country := range markets {
		for segment, m := range markets[country] {
			if m.customers > 0 {
				ranked = append(ranked, rankedRow{m.cents, answer.Row{
					own(countries[country]), own(segments[segment]), answer.Integer(m.customers), answer.Integer(m.orders), money(m.cents),
				}})
			}
		}
	}
	return highestFirst(ranked, len(ranked), "country", "segment", "customers", "orders", "revenue")
}

func (g Graph) norwegianGraph() answer.Answer {
	result := new(answer.Graph).Answer()
	add := func(s, p, o answer.Value) { result.Rows = append(result.Rows, answer.Row{s, p, o}) }
	label, placedBy, totalAmount, contains := answer.IRI(rdfs+"label"), own("placedBy"), own("totalAmount"), own("contains")
	described := map[answer.Value]bool{}
	for id, o := range g.ordersFromNorway() {
		order, customer, product := answer.IRI(orderID.iri(id)), answer.IRI(customerID.iri(o.customer)), answer.IRI(productID.iri(o.product))
		add(order, placedBy, customer)
		add(order, totalAmount, money(o.cents))
		add(order, contains, product)
		if !described[customer] {
			add(customer, answer.IRI(turtle.RDF+"type"), own("Customer"))
			add(customer, label, answer.String(g.customer(o.customer).name()))
			add(customer, own("country"), own(countries[norway]))
		}
		if !described[product] {
			add(product, label, answer.String(g.product(o.product).name))
		}
		described[customer], described[product] = true, true
	}
	return result
}

// Prices returns what ListPrices gives on the graph as it was generated.
func (g Graph) Prices() *answer.Reference {
	return &answer.Reference{Answer: g.prices([...]int{100, 100, 100, 100, 100})}
}

func (g Graph) adjustedPrices() answer.Answer { return g.prices([...]int{110, 95, 115, 90, 105}) }

func (g Graph) prices(percent [len(categories)]int) answer.Answer {
	result := answer.Answer{Columns: []string{"product", "price"}}
	for id := range g.Products {
		p := g.product(id)
		result.Rows = append(result.Rows,
			answer.Row{answer.IRI(productID.iri(id)), answer.Double(float64(p.cents*percent[p.category]) / 100_00)})
	}
	return result
}

func (g Graph) buyersByCategory() answer.Answer {
	bought := map[[2]int]bool{}
	for _, o := range g.ordersFromNorway() {
		bought[[2]int{g.product(o.product).category, o.customer}] = true
	}
	var buyers [len(categories)]int
	for pair := range bought {
		buyers[pair[0]]++
	}
	result := answer.Answer{Columns: []string{"category", "buyers"}}
	for category, n := range buyers {
		if n > 0 {
			result.Rows = append(result.Rows, answer.Row{answer.String(categories[category]), answer.Integer(n)})
		}
	}
	return result
}

func (g Graph) regularsBySegment() answer.Answer {
	var regulars, most [len(segments)]int
	for id, a := range g.accounts() {
		if segment := g.customer(id).segment; a.orders >= 10 {
			regulars[segment]++
			most[segment] = max(most[segment], a.orders)
		}
	}
	result := answer.Answer{Columns: []string{"segment", "regulars", "most_orders"}}
	for segment, n := range regulars {
		if n > 0 {
			result.Rows = append(result.Rows, answer.Row{own(segments[segment]), answer.Integer(n), answer.Integer(most[segment])})
		}
	}
	return result
}

func (g Graph) oneOrder(id int) answer.Answer {
	o := g.order(id)
	row := answer.Row{answer.IRI(customerID.iri(o.customer)), answer.IRI(productID.iri(o.product)), money(o.cents)}
	return answer.Answer{Columns: []string{"customer", "product", "amount"}, Rows: []answer.Row{row}}
}
