# The practice questions of /apel tutorial. `right` is an option's letter, or none.

- request: How many customers do we have?
  tables:
    customers:
      columns: [id, name]
      rows: [[1, Sam Lee], [2, Ana Ruiz], [3, Sam Lee]]
  options:
    A: { columns: [count], rows: [[2]] }
    B: { columns: [count], rows: [[3]] }
  right: B
  because: The two Sam Lees have different IDs, so they are two people who share a name. Trust IDs over names.

- request: Which products cost the most?
  tables:
    products:
      columns: [name, price]
      rows: [[Kettle, 30], [Mug, 10], [Teapot, 30]]
  options:
    A: { columns: [name], rows: [[Kettle], [Teapot]] }
    B: { columns: [name], rows: [[Kettle]] }
  right: A
  because: >-
    The kettle and the teapot tie at 30, and the request asks for products, so both belong. Read every option before
    you choose. If a request could mean either, make your best guess and then tap "This is ambiguous".

- request: Which of our shops are in Spain?
  tables:
    shops:
      columns: [city, country]
      rows: [[Paris, Spain], [Madrid, Italy]]
  options:
    A: { columns: [city], rows: [[Madrid]] }
    B: { columns: [city], rows: [[Paris]] }
  right: B
  because: >-
    The data is made up, and here Paris is in Spain. Believe the table over what you know of the world, and suppose
    that nothing exists outside it. The tables change from one question to the next.

- request: Which orders are over 100?
  tables:
    orders:
      columns: [id, total]
      rows: [[1, 40], [2, 100]]
  options:
    A: { columns: [id], rows: [] }
    B: { columns: [id], rows: [[2]] }
  right: A
  because: Order 2 is exactly 100, which is not over it. When nothing qualifies, "No results" is the right answer.

- request: What do all the orders add up to?
  tables:
    orders:
      columns: [id, total]
      rows: [[1, 20], [2, 30], [3, 10]]
  options:
    A: { columns: [total], rows: [[50]] }
    B: { columns: [total], rows: [[30]] }
  right: none
  because: >-
    They add up to 60, which is not offered. Do not pick the nearest option. "None of these" tells me that all my
    programs are wrong, and a sentence on why helps me write a better one.
