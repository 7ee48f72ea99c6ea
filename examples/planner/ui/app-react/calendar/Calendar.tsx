import { Panel } from '../components/Panel';
import { weekOf } from './week';

export function Calendar({ today, events }: { today: string; events: { date: string; title: string }[] }) {
  const days = weekOf(today);
  const titlesOn = (day: string) => events.filter(({ date }) => date === day).map(({ title }) => title);
  return (
    <Panel title={`Week of ${days[0]}`}>
      {days.map((day) => (
        <p key={day}>{`${day}: ${titlesOn(day).join(', ')}`}</p>
      ))}
    </Panel>
  );
}
