<Prefabs Namespace="Traffic">
    <Prefab Name="Bus" Extends="Game::Vehicle">
        <Use Component="MountableComponent">
            <Set Name="Seats">
                <Item>
                    <Set Name="Position" Value="{4, 0.8, 1}"/>
                    <Set Name="Drives" Value="true"/>
                    <Set Name="Doors">
                        <Item><Set Name="Position" Value="{4, 2, 0}"/></Item>
                    </Set>
                </Item>
                <Item Value="{{2, 0.8, 1}}"/>
            </Set>
        </Use>
    </Prefab>
</Prefabs>
