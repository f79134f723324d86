"""Stand-ins with few common words, since the page of HTML draws each of them."""

import csv


def prepare(folder):
    with open(folder / "data" / "demo" / "sotu.csv", "w", newline="") as file:
        rows = [(1800 + n, f"care of w{n % 17} x{n % 23}.") for n in range(220)]
        csv.writer(file).writerows([("year", "text"), *rows])
    for name, verb in {"soseki": "見る", "dazai": "描く"}.items():
        text = "".join(f"{n}匹の猫を{n * 7}回{verb}。\n" for n in range(60))
        (folder / f"{name}.txt").write_text(text, "utf-8")
