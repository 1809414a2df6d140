"""Prints what cloud-init's own handlers make of each user data on standard input.

Only the handlers that save scripts and merge cloud-config are used: nothing runs.
"""
import base64
import contextlib
import json
import logging
import os
import sys
import tempfile

from cloudinit import handlers, helpers, user_data, util
from cloudinit.handlers.cloud_config import CloudConfigPartHandler
from cloudinit.handlers.shell_script import ShellScriptPartHandler

logging.disable(logging.CRITICAL)


def encoded(content):
    return base64.b64encode(content if isinstance(content, bytes) else content.encode(errors="surrogateescape")).decode()


def read(data, folder):
    if b"#include" in data.lower():
        raise ValueError("an include would use the network")
    paths = helpers.Paths({"cloud_dir": folder})
    scripts, config = ShellScriptPartHandler(paths), CloudConfigPartHandler(paths)
    config.cloud_fn = os.path.join(folder, "cloud-config.txt")
    parts = []

    def take(_data, filename, payload, headers):
        kind = headers["Content-Type"]
        parts.append({"Type": kind, "Content": encoded(payload)})
        if kind == "text/x-shellscript":
            # cloud-init logs a part that it cannot write, and goes on.
            with contextlib.suppress(UnicodeEncodeError):
                scripts.handle_part(None, kind, filename, payload, "always")
        elif kind == "text/cloud-config":
            config.handle_part(None, kind, filename, payload, "always", headers)

    handlers.walk(user_data.UserDataProcessor(paths).process(data), take, None)
    merged = config.cloud_buf or {}
    os.makedirs(scripts.script_dir, exist_ok=True)
    if merged.get("runcmd"):
        util.write_file(os.path.join(scripts.script_dir, "runcmd"), "(runcmd)")
    names = sorted(os.listdir(scripts.script_dir))
    return {
        "Parts": parts,
        "Scripts": [encoded(util.load_file(os.path.join(scripts.script_dir, name), decode=False)) for name in names],
        "Config": merged,
    }


def answer(question):
    with tempfile.TemporaryDirectory() as folder:
        return read(base64.b64decode(question), folder)


json.dump([answer(question) for question in json.load(sys.stdin)], sys.stdout)
