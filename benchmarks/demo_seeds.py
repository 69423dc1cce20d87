"""The demo's scores on several seeds. Each seed makes other counts, and another search."""

import terminal_sim as ts

for seed in range(5):
    demo = ts.demo(seed=seed)
    ratios = ", ".join(f"{ratio:.2f} in {name}" for name, ratio in demo.errors["ratio"].items())
    print(
        f"Seed {seed}: ΔQ / floor {demo.delta_q / demo.noise_floor:.2f}; error / the prior's {ratios}",
        flush=True,
    )
