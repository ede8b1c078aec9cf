// A released model at the instrument: one answer, large enough to read from afar.

export const benchScreen = () => ({ content: [] });
