"""Print late_flips.csv: half of the default map, to time 60. Needs heyoka and numpy.

python tests/reference/late_flips.py > tests/reference/late_flips.csv
"""

import numpy as np
from pendulum import cell_centres, flip_times_from_rest

COLUMNS, ROWS, T_MAX = 40, 80, 60

NOTES = f"""\
# model: double-pendulum, m1=1 m2=1 l1=1 l2=1 g=9.81; released at rest; t_max={T_MAX}
# grid: cell centres, q1 in (0, pi) x {COLUMNS} varying fastest, q2 in (-pi, pi) x {ROWS}
# method: late_flips.py; Taylor series (heyoka) on Lagrange's equations in 80-bit floats
# accuracy: some 2000 times that of doubles, so the latest flips are right only statistically
flip_time"""


def main() -> None:
    q1, q2 = np.meshgrid(cell_centres(0, np.pi, COLUMNS), cell_centres(-np.pi, np.pi, ROWS))
    print(NOTES)
    for time in flip_times_from_rest(q1, q2, T_MAX).flat:
        print(f"{time:.7f}")


if __name__ == "__main__":
    main()
