/** The settings that say which model is used. They are one for the window, as the chat view is. */
export const MODEL_KEYS = ['provider', 'model', 'baseUrl', 'editorModel'];
