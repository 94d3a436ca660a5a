"""What a 14-key user name adds to a 10-key password.

    python -m benchmarks.fields DATA/keystrokes/klicke.parquet

No public set has two fields, so both are stitched from the essays of the KLiCKe typists whom
training holds back. Each enrols five samples and tries up to five, all from one sitting.
"""

import argparse
from pathlib import Path

from app.keystrokes.password.model import Model
from app.keystrokes.password.training.conditions import part_of
from app.keystrokes.password.training.fitting import typists_to_hold_back
from app.keystrokes.password.training.protocols import FIRST_FIVE
from app.keystrokes.password.training.recordings import find_phrases
from app.keystrokes.password.training.weighing import weigh
from app.keystrokes.training.importers import IMPORTERS
from app.keystrokes.training.metrics import equal_error_rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("klicke", type=Path)
    phrases = find_phrases(IMPORTERS["klicke"](parser.parse_args().klicke))
    longest = phrases[-1].among(typists_to_hold_back(phrases))
    password, name = part_of(longest, 0, 10), part_of(longest, 10, 14)
    print(
        f"{len(longest.typings)} typists\n{'':9}{'EER':>6}  impostors at a rate of 0.1, and of 0.01"
    )
    for title, fields in (("password", [password]), ("name", [name]), ("both", [password, name])):
        weighed = weigh(Model.load(), fields, FIRST_FIVE)
        eer = equal_error_rate(weighed.ratios.genuine, weighed.ratios.impostor)
        tenth, hundredth = (weighed.accepted_at(rate).impostor.mean() for rate in (0.1, 0.01))
        print(f"{title:9}{eer:6.1%}  {tenth:.1%}, {hundredth:.1%}")


if __name__ == "__main__":
    main()
