"""Fine-tuning: one encoder and one trainer, with a method as a choice of positives and a loss."""
