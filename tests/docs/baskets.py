import numpy as np

PRODUCTS = ["flour", "baking powder", "sugar", "salt", "liquor", "bottled beer", "whole milk"]


def prepare(folder):
    random = np.random.default_rng(0)
    rows = (
        f"{order},{product}\n" for order in range(6950, 7050) for product in random.permutation(PRODUCTS)[:3]
    )
    (folder / "orders.csv").write_text("order,product\n" + "".join(rows))
