"""What the evaluator computes with: values, the heap, paths and events. No library is named."""
