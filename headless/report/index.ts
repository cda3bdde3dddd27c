// A bundle of its own, with its own copy of every module that it imports: streams and errors stay with the command.
export { Inputs } from '../audit/inputs';
export { collect } from './collect';
export { diffOf } from './diff';
export { HtmlReport, wouldDestroy } from './html';
export { JsonReport } from './json';
export { TextReport } from './text';
