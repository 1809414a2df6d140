"""Says of each cloud-config on standard input whether cloud-init's own schema takes it."""
import json
import sys

from cloudinit import safeyaml
from cloudinit.config import schema

SCHEMA = schema.get_schema()


def is_valid(text):
    try:
        schema.validate_cloudconfig_schema(safeyaml.load(text), SCHEMA, strict=True)
    except schema.SchemaValidationError as error:
        return not error.schema_errors
    return True


json.dump([is_valid(text) for text in json.load(sys.stdin)], sys.stdout)
