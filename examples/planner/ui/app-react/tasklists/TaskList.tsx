import { Panel } from '../components/Panel';
import { countOpen, type Task } from './tasks';

export function TaskList({ name, tasks }: { name: string; tasks: Task[] }) {
  return (
    <Panel title={`${name} (${countOpen(tasks)} open)`}>
      <ul>
        {tasks.map((task) => (
          <li key={task.id}>{task.done ? <s>{task.title}</s> : task.title}</li>
        ))}
      </ul>
    </Panel>
  );
}
