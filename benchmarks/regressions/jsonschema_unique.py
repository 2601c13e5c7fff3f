import jsonschema


def setup():
    return jsonschema.Draft7Validator({"uniqueItems": True}), list(range(300))


def run(validator, items):
    return validator.is_valid(items)
