"""Print docs/reference.md from what the plugins declare.

Usage: propense plugins list --json | python3 tools/write_reference.py > docs/reference.md
"""

import json
import sys

KINDS = {
    "propensity": "Propensity estimators",
    "learner": "Learners",
    "posterior": "Label posteriors",
    "labeler": "Label generators",
    "sampler": "Samplers",
    "corrector": "Correctors",
    "chooser": "Choosers",
}

INTRODUCTION = """\
# Components

These are the built-in components and the defaults of their parameters.
`propense plugins describe NAME` explains each parameter, and gives the component's assumption
and paper.
[Methods](methods.md) says when to pick which. `tools/write_reference.py` generates this page."""

if __name__ == "__main__":
    components = json.load(sys.stdin)["components"]
    print(INTRODUCTION)
    for kind, title in KINDS.items():
        print(f"\n## {title}\n")
        for component in (each for each in components if each["kind"] == kind):
            settings = [f"`{each['name']}: {each['default']}`" for each in component["parameters"]]
            print(f"- **`{component['name']}`**: {component['summary']}")
            if settings:
                print(f"  {', '.join(settings)}")
