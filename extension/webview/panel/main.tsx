import { render } from 'preact';
import { App } from './app';
import { connect, save, send } from './host';
import './panel.css';

const root = document.getElementById('root') ?? document.body;

let isFirst = true;

connect(({ route, page }) => {
  save({ route });
  render(<App page={page} />, root);
  if (isFirst) requestAnimationFrame(() => setTimeout(() => send({ type: 'drawn' })));
  isFirst = false;
});
