"""SciPy's optimizers and solvers, which own a loop."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS
from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.values import WHOLE, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.python import random

library = Library("scipy")
_STEP = Invocation(Mode.EAGER, "the solver runs it for every step")


@library.function(
    "scipy.optimize.{minimize,minimize_scalar,fmin*,differential_evolution,basinhopping}"
    " scipy.optimize.{dual_annealing,brute,least_squares,curve_fit,fsolve,root}"
    " scipy.integrate.{solve_ivp,odeint} emcee.EnsembleSampler"
)
def _solve(call: Call) -> Value:
    m = call.machine
    for function in callbacks.functions_among(m, call.inputs):
        invocation = _STEP._replace(passes=call.number(None, "maxiter", "maxfun"))
        callbacks.invoke(m, function, invocation, UNSEEN_ARGUMENTS, call.node)
    return call.unknown()


library.function("scipy.io.loadmat")(lambda call: call.unknown(WHOLE))
library.function("scipy.stats.*.rvs")(
    lambda call: random.drawn(call, Array(call.now, call.inputs, fresh=True))
)
