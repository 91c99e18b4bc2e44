export const EXIT_CODES = { done: 0, error: 1, usage: 2, max_turns: 3, max_budget: 4, interrupted: 130 } as const;
