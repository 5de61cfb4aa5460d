"""`write_cases.py SHARED AWR_VERIFY FOLDER` writes each shared case as a file in FOLDER/inputs,
and the command's result for each in FOLDER/results.jsonl. Both packages are held to those.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonpatch

shared, command, folder = map(Path, sys.argv[1:])
cases, inputs = shared / "cases", folder / "inputs"
inputs.mkdir(parents=True)

count = 0
for name in ["near-misses", "boundaries"]:
    for number, line in enumerate((cases / f"{name}.jsonl").read_bytes().splitlines(), 1):
        case = json.loads(line)
        if "text" not in case:
            base = json.loads((cases / case["base"]).read_bytes())
            case["text"] = json.dumps(jsonpatch.apply_patch(base, case["patch"]))
        file = inputs / f"{name}-{number}.json"
        file.write_bytes(case["text"].encode("utf-8", "surrogatepass"))
        count += 1
for file in [*cases.glob("bases/full.*"), *shared.glob("upstream/fixtures/*.json")]:
    shutil.copyfile(file, inputs / file.name)
    count += 1

shutil.copyfile(cases / "bases/keys.json", folder / "keys.json")
arguments = [command, "inputs", "--keys", "keys.json", "--json"]
results = subprocess.run(arguments, cwd=folder, stdout=subprocess.PIPE, check=False).stdout
assert len(results.splitlines()) == count, "the command gave no result for some case"
(folder / "results.jsonl").write_bytes(results)
print(f"{count} cases")
