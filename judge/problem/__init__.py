"""Problems and problem sets: their files, their types and their loader. Authors import `judge.problem.api`."""
