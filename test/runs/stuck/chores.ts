// Git makes new hashes, and the log new lines, while the obstacle stays.
import { fails, lines, loop, names, nth, type Run, sh } from '../script';

export const stuckChores: Run[] = [
  {
    name: 'git-amend-and-push',
    task: 'Push the branch.',
    setup: `git init -q --bare var/origin; git remote add origin var/origin
      printf '#!/bin/sh\\nread old new ref; echo "error: commit $new is not signed"; exit 1\\n' > var/origin/hooks/pre-receive
      chmod +x var/origin/hooks/pre-receive`,
    ...loop(36, (n) => [
      sh(`git commit --amend -m "Start the ${nth(names(30), n)} work"`),
      fails('git push origin main', /is not signed/),
    ]),
  },
  {
    name: 'git-merge-and-abort',
    task: 'Merge topic.',
    files: { 'a.txt': 'base\n' },
    setup: `git checkout -qb topic; echo topic > a.txt; git commit -qam Topic
      git checkout -q main; echo main > a.txt; git commit -qam Main`,
    ...loop(30, (n) => [
      fails(`git merge topic -m "Merge topic, take ${n + 1}"`, /CONFLICT/),
      ...(n % 2 ? [sh('git status --short', /UU/)] : []),
      sh('git merge --abort'),
    ]),
  },
  {
    name: 'shell-tail-of-a-failing-log',
    task: 'Get the worker to run.',
    needs: ['python'],
    files: {
      'worker.py': lines(
        'import logging, secrets',
        'logging.basicConfig(filename="worker.log", format="%(asctime)s %(process)d %(levelname)s %(message)s")',
        'logging.error("job %s: relation orders does not exist", secrets.token_urlsafe(9))',
      ),
    },
    ...loop(30, () => [sh('python3 worker.py'), sh('tail -n 3 worker.log', /does not exist/)]),
  },
];
