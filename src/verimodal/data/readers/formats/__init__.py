"""One module for each way of storing a table. Each gives a `Table` of raw cells."""
