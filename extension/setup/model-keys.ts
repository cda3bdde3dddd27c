/** The settings that together say which model is used. */
export const CHOICE_KEYS = ['provider', 'model', 'baseUrl', 'editorModel'] as const;

/** They are one for the window, as the chat view is. */
export const MODEL_KEYS: string[] = [...CHOICE_KEYS, 'pendingModel'];
