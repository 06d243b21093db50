"""Changes to a program that leave its meaning alone. Each edits a tree in place."""

import ast
from itertools import count

MIRRORS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
MIRRORS |= {same: same for same in (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)}
UNRELATED_BLOCKS = [
    """
def spare_total(spare_values):
    return sum(spare_value * 2 for spare_value in spare_values)
for spare_size in range(500):
    spare_total([spare_size, 1])
""",
    """
class SpareLedger:
    def __init__(self):
        self.spare_rows = []
    def spare_add(self, spare_row):
        self.spare_rows.append(spare_row)
SpareLedger().spare_add(1)
""",
    """
from sklearn.linear_model import Ridge as SpareRidge
for spare_alpha in range(500):
    SpareRidge(spare_alpha).fit([[0]], [0]).predict([[1]])
""",
]
UNRELATED_STATEMENTS = ["spare_flag = True", "spare_words = 'a b'.split()", "pass"]


def blocks_in(tree):
    blocks = (getattr(node, part, None) for node in ast.walk(tree) for part in ("body", "orelse"))
    return [block for block in blocks if isinstance(block, list) and block]


def holds(node, kinds):
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


def names_in(*nodes):
    return {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}


def bound_and_read(statement):
    """The names of a statement that runs none of the program's code, or else None."""
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        header = [*statement.decorator_list, statement.args]
        if not holds(statement.args, ast.Call):
            return {statement.name}, names_in(*header)
    if isinstance(statement, ast.Assign) and not holds(statement, (ast.Attribute, ast.Subscript)):
        is_plain = not holds(statement, (ast.Call, ast.Yield, ast.Await, ast.NamedExpr))
        return (names_in(*statement.targets), names_in(statement.value)) if is_plain else None
    return None


def are_independent(first, second):
    one, other = bound_and_read(first), bound_and_read(second)
    if one is None or other is None:
        return False
    return one[0].isdisjoint(other[0] | other[1]) and other[0].isdisjoint(one[1])


def swap_statements(tree, chance):
    for block in blocks_in(tree):
        for at in chance.sample(range(len(block) - 1), len(block) - 1):
            if are_independent(block[at], block[at + 1]):
                block[at], block[at + 1] = block[at + 1], block[at]


def mirror_comparisons(tree, chance):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in MIRRORS:
            left, right = node.left, node.comparators[0]
            order_matters = holds(left, (ast.Call, ast.NamedExpr)) and holds(right, ast.Call)
            if not order_matters:
                node.left, node.comparators = right, [left]
                node.ops = [MIRRORS[type(node.ops[0])]()]


class _Respeller(ast.NodeTransformer):
    """Reaches each use of an imported name through an import of its own."""

    def __init__(self, statement, rebound, chance, numbers):
        self.chance, self.numbers, self.imports = chance, numbers, []
        self.source = getattr(statement, "module", None)
        self.originals = {
            alias.asname or alias.name: alias.name
            for alias in statement.names
            if (alias.asname or alias.name) not in rebound
        }

    def imported(self, form):
        name = f"spelt_{next(self.numbers)}"
        self.imports += ast.parse(f"{form} as {name}").body
        return ast.Name(name, ast.Load())

    def visit_Attribute(self, node):
        module = self.originals.get(getattr(node.value, "id", None))
        is_read = module and not self.source and isinstance(node.ctx, ast.Load)
        if is_read and self.chance.random() < 0.5:
            return self.imported(f"from {module} import {node.attr}")
        return self.generic_visit(node)

    def visit_Name(self, node):
        if (original := self.originals.get(node.id)) is None:
            return node
        if not self.source:
            return self.imported(f"import {original}")
        if self.chance.random() < 0.5:
            return self.imported(f"from {self.source} import {original}")
        return ast.Attribute(self.imported(f"import {self.source}"), original, ast.Load())


def respell_imports(tree, chance):
    nodes, numbers = list(ast.walk(tree)), count()
    rebound = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
    rebound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    rebound |= {n.name for n in nodes if isinstance(n, (ast.FunctionDef, ast.ClassDef))}
    imported = [n.asname or n.name for n in nodes if isinstance(n, ast.alias)]
    rebound |= {name for name in imported if imported.count(name) > 1}
    for statement in list(tree.body):
        if isinstance(statement, (ast.Import, ast.ImportFrom)) and not getattr(
            statement, "level", 0
        ):
            respeller = _Respeller(statement, rebound, chance, numbers)
            respeller.visit(tree)
            after = tree.body.index(statement) + 1
            tree.body[after:after] = respeller.imports


def add_unrelated_code(tree, chance):
    for block in blocks_in(tree):
        if block is not tree.body and chance.random() < 0.5:
            added = ast.parse(chance.choice(UNRELATED_STATEMENTS)).body
            block.insert(chance.randrange(len(block)), *added)
    at = chance.randint(1, len(tree.body))
    tree.body[at:at] = ast.parse(chance.choice(UNRELATED_BLOCKS)).body
