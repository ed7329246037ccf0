"""validate_json.py SCHEMA DOCUMENT..."""
import json
import sys

import jsonschema

with open(sys.argv[1], encoding="utf-8-sig") as file:
    schema = json.load(file)
for path in sys.argv[2:]:
    with open(path, encoding="utf-8") as file:
        jsonschema.validate(json.load(file), schema)
