import { render } from 'preact';
import { App } from './app';
import { connect, save } from './host';
import './panel.css';

const root = document.getElementById('root') ?? document.body;

connect(({ route, page }) => {
  save({ route });
  render(<App page={page} />, root);
});
