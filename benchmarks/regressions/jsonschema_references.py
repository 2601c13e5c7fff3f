import jsonschema


def setup():
    kinds = {f"kind_{number}": {"type": "object", "properties": {"size": {"type": "integer"}}} for number in range(50)}
    schema = {"definitions": kinds, "type": "array", "items": {"$ref": "#/definitions/kind_7"}}
    return jsonschema.Draft7Validator(schema), [{"size": size} for size in range(50)]


def run(validator, items):
    return validator.is_valid(items)
