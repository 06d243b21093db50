class Solver:
    def solve(self, iterations=20000):
        for it in range(iterations):
            self.iterate()
