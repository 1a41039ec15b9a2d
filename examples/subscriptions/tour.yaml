# The demo opens with `request`, below, and then suggests these steps. `say` is typed for the user when they press Enter.
steps:
  - say: This looks wrong, Stripe says 17,350
    hint: Anybody can doubt a result.
  - say: review
    hint: That went to the owners, and you are one.
  - say: And by region?
    hint: Stripe counts the test accounts, so the result stands. A follow-up starts from its query.
  - say: What is our MRR on the Business plan?
    hint: A question that differs only in a value needs no click.
  - say: How much did we collect in each month of 2025?
    hint: A series gets a chart. An owner approved this request earlier.
  - say: Send this every Monday
    hint: A verified request can be scheduled.
  - say: How much has each account paid us?
    hint: Private columns stay hidden.
  - say: Download CSV
    hint: A long result comes as a file.
end: That was the tour. Carry on as you like, or type quit.

# Requests that an owner has approved before the demo starts.
approved:
  - request: How much did we collect in each month of 2025?
    program: >-
      SELECT strftime('%Y-%m', issued_on) AS month, sum(amount_cents) AS collected FROM invoices
      WHERE status = 'paid' AND strftime('%Y', issued_on) = '2025' GROUP BY month ORDER BY month
  - request: How much has each account paid us?
    program: >-
      SELECT a.name AS account, a.billing_email, sum(i.amount_cents) AS paid FROM invoices i
      JOIN subscriptions s ON s.id = i.subscription_id JOIN accounts a ON a.id = s.account_id
      WHERE i.status = 'paid' GROUP BY a.id ORDER BY paid DESC

# What stands in for a model's samples. `byRegion` is the same reading as an answer to the follow-up.
request: What is our MRR on the Team plan?
followUp: What is our MRR on the Team plan, by region?
readings:
  - weight: 4
    program: >-
      SELECT sum(mrr_cents) AS mrr FROM subscriptions WHERE plan = 'Team' AND status = 'active'
    byRegion: >-
      SELECT a.region, sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status = 'active' GROUP BY a.region
  - weight: 3
    program: >-
      SELECT sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status IN ('active', 'past_due') AND NOT a.is_test
    byRegion: >-
      SELECT a.region, sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status IN ('active', 'past_due') AND NOT a.is_test GROUP BY a.region
  - weight: 3
    program: >-
      SELECT sum(mrr_cents) AS mrr FROM subscriptions WHERE plan = 'Team' AND status IN ('active', 'past_due')
    byRegion: >-
      SELECT a.region, sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status IN ('active', 'past_due') GROUP BY a.region
  - weight: 2
    program: >-
      SELECT sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status = 'active' AND NOT a.is_test
    byRegion: >-
      SELECT a.region, sum(s.mrr_cents) AS mrr FROM subscriptions s JOIN accounts a ON a.id = s.account_id
      WHERE s.plan = 'Team' AND s.status = 'active' AND NOT a.is_test GROUP BY a.region
