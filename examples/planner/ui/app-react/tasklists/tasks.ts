export interface Task {
  id: number;
  title: string;
  done: boolean;
}

export function addTask(tasks: Task[], title: string): Task[] {
  if (!title.trim()) return tasks;
  const id = Math.max(0, ...tasks.map((task) => task.id)) + 1;
  return [...tasks, { id, title: title.trim(), done: false }];
}

export function toggleTask(tasks: Task[], id: number): Task[] {
  return tasks.map((task) => (task.id === id ? { ...task, done: !task.done } : task));
}

export function countOpen(tasks: Task[]): number {
  return tasks.filter((task) => !task.done).length;
}
