/** The message with which a host aborts a run for a person who has pressed Stop, and for no other cause. */
export const STOP_PRESSED = 'stopped in the editor.';
