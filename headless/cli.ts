import { main } from './main';
import { exitWhenFlushed } from './output/streams';

void main(process.argv.slice(2)).then(exitWhenFlushed);
