// A bundle of its own, so that no other command parses the readers. It has its own copy of every module that it
// imports, so the streams and the errors of the command stay outside.
export { FORMATS } from '../../shared/transcripts/formats';
export { Audit } from './audit';
export { Inputs } from './inputs';
export { reportLine } from './report';
export { historyFolders } from './sources';
export { summaryOf } from './text';
