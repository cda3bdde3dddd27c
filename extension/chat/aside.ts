import { showFailure } from '../notify';

/** A tab that fails to open or close must not decide or fail the call. */
export function aside(work: Promise<unknown> | undefined): void {
  work?.catch(showFailure);
}
