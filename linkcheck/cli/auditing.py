"""The `audit` command. An offline audit starts no Redis, and does not even import the code that uses it."""

from argparse import Namespace
from contextlib import closing

from linkcheck.core.options.declarations import Options


def audit(options: Options, arguments: Namespace) -> int:
    if options.offline and not arguments.job:
        return _audit_offline(options, arguments)
    from linkcheck.cli import runs
    from linkcheck.service.local_backend import LocalBackend

    with closing(LocalBackend(options)) as backend:
        return runs.audit(backend, arguments)


def _audit_offline(options: Options, arguments: Namespace) -> int:
    from linkcheck.cli.outputs import Outputs
    from linkcheck.jobs import offline_audit

    outputs = Outputs(arguments, options)
    return outputs.conclude(offline_audit.run(arguments.inputs, options))
