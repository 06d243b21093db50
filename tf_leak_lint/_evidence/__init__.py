"""What the fixtures showed on real runtimes, and what follows for a finding."""

from tf_leak_lint._evidence.assessment import Assessment, assess, fresh_install
from tf_leak_lint._evidence.costs import Cost
from tf_leak_lint._evidence.runtime import Runtime

__all__ = ["Assessment", "Cost", "Runtime", "assess", "fresh_install"]
