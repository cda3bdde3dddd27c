/** How long the cards ignore an answer after one has appeared or moved: longer than a slow double click. */
export const SETTLING_MS = 1000;
